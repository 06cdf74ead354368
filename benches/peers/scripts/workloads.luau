-- For Luau, with its own vectors. Its JIT makes use of the types.
local host, scheduler, rate: number, bodies: number = ...
local position, velocity, speed, force, impulse = host.position, host.velocity, host.speed, host.force, host.impulse
local each_step, emit, on, wait_for = scheduler.each_step, scheduler.emit, scheduler.on, scheduler.wait_for
local nearby, task, yield = host.nearby, scheduler.task, coroutine.yield

local workloads = {}

function workloads.hover(body: number, goal: vector)
	local lift = vector.create(0, 9.81, 0)
	each_step(function()
		local place: vector, pace: vector = position(body), velocity(body)
		force(body, (goal - place) * 40 - pace * 8 + lift)
	end)
end

workloads.patrol = task(function(body: number, heading: vector)
	local push = heading * 2
	while true do
		for _ = 1, rate / 2 do
			force(body, push)
			yield()
		end
		for _ = 1, rate do
			if speed(body) < 0.5 then
				break
			end
			yield()
		end
		impulse(body, heading)
		yield(rate / 4)
	end
end)

workloads.sleepers = task(function(body: number, heading: vector)
	yield(3600 * rate)
	impulse(body, heading)
end)

local function clamp_length(v: vector, most: number): vector
	local length = vector.magnitude(v)
	return if length > most then v * (most / length) else v
end

function workloads.controller(body: number, goal: vector)
	local dt: number, integral: vector = 1 / rate, vector.zero
	each_step(function()
		local place: vector, pace: vector = position(body), velocity(body)
		local miss = goal - place
		integral = clamp_length(integral + miss * dt, 1)
		local wanted: vector = clamp_length(miss * 4 + integral - pace * 4, 5)
		force(body, vector.create(wanted.x, math.clamp(wanted.y + 9.81, 0, 12), wanted.z))
	end)
end

workloads.relay = task(function(body: number, heading: vector)
	local neighbour = (body + 1) % bodies
	on("ping", body, function(event)
		impulse(body, event.push)
		emit({ type = "pong", body = event.from })
	end)
	yield(1 + body % 14)
	while true do
		emit({ type = "ping", body = neighbour, from = body, push = heading })
		wait_for("pong", body)
		impulse(body, -heading)
		yield(rate / 10)
	end
end)

function workloads.constant(body: number)
	each_step(function()
		force(body, vector.create(0.1, 0, 0))
	end)
end

function workloads.orbit(body: number, home: vector)
	each_step(function()
		local place: vector, pace: vector = position(body), velocity(body)
		force(body, vector.cross(pace, vector.create(0, 2, 0)) + (home - place) * 0.1)
	end)
end

local function arrive(body: number, goal: vector, most: number): vector
	local place: vector, pace: vector = position(body), velocity(body)
	return clamp_length((goal - place) * 3 - pace * 2, most)
end

function workloads.helper(body: number, home: vector)
	each_step(function(time: number)
		force(body, arrive(body, home + vector.create(math.cos(time), math.sin(time), 0), 5))
	end)
end

local function new_pid(p: number, i: number, d: number)
	local dt: number, integral: number, last: number? = 1 / rate, 0, nil
	return function(miss: number): number
		local slope = 0
		if last then
			integral, slope = integral + miss * dt, (miss - last) / dt
		end
		last = miss
		return p * miss + i * integral + d * slope
	end
end

function workloads.pid(body: number, home: vector)
	local pid = new_pid(6, 1, 3)
	each_step(function()
		local place: vector = position(body)
		force(body, vector.create(0, pid(home.y + 1 - place.y), 0))
	end)
end

function workloads.state(body: number, home: vector)
	local heat: number = 0
	each_step(function()
		heat = 0.99 * heat + speed(body)
		if heat > 50 then
			local pace: vector = velocity(body)
			force(body, -pace)
		else
			force(body, arrive(body, home + vector.create(2, 0, 0), 5))
		end
	end)
end

local function flocking(body: number, home: vector, reach: number): vector
	local place: vector, pace: vector = position(body), velocity(body)
	local sum = (home - place) * 4 - pace
	local others: { number } = nearby(body, reach)
	for _, other in others do
		local other_place: vector, other_pace: vector = position(other), velocity(other)
		local away = place - other_place
		sum += (away * 2 + other_pace - pace) * (1 - vector.magnitude(away) / reach)
	end
	return sum
end

function workloads.flock(body: number, home: vector)
	each_step(function()
		force(body, flocking(body, home, 0.45))
	end)
end

-- The generated scripts use `clamp_length` too.
return workloads, clamp_length
