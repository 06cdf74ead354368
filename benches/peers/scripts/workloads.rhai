// Rhai has no coroutines, so a task is a function that the host calls with the task's state as `this`. It gives
// the steps until its next call, or nothing to wait for an event. An event calls the function of its name.

fn hover() {
    force(this.body, (this.aim - position(this.body)) * 40.0 - velocity(this.body) * 8.0 + vector(0.0, 9.81, 0.0));
    1
}

fn patrol() {
    if this.phase == 0 {
        force(this.body, this.aim * 2.0);
        this.steps += 1;
        if this.steps == this.rate / 2 {
            this.phase = 1;
            this.steps = 0;
        }
        1
    } else if this.steps < this.rate && speed(this.body) >= 0.5 {
        this.steps += 1;
        1
    } else {
        impulse(this.body, this.aim);
        this.phase = 0;
        this.steps = 0;
        this.rate / 4
    }
}

fn sleepers() {
    if this.phase == 0 {
        this.phase = 1;
        return 3600 * this.rate;
    }
    impulse(this.body, this.aim);
}

fn controller() {
    let miss = this.aim - position(this.body);
    this.integral = clamp_length(this.integral + miss * (1.0 / this.rate), 1.0);
    let wanted = clamp_length(miss * 4.0 + this.integral - velocity(this.body) * 4.0, 5.0);
    force(this.body, vector(wanted.x, min(max(wanted.y + 9.81, 0.0), 12.0), wanted.z));
    1
}

fn relay() {
    if this.phase == 0 {
        this.phase = 1;
        return 1 + this.body % 14;
    }
    emit("ping", (this.body + 1) % this.bodies, #{ from: this.body, push: this.aim });
}

fn ping(event) {
    impulse(this.body, event.push);
    emit("pong", event.from, ());
}

fn pong(event) {
    impulse(this.body, this.aim * -1.0);
    this.rate / 10
}

fn compute_fib(n) {
    if n < 2 { n } else { compute_fib(n - 1) + compute_fib(n - 2) }
}

fn compute_loop(n) {
    let sum = 0.0;
    for i in 0..n {
        sum = sum * 0.999 + i * 0.5;
    }
    sum
}
