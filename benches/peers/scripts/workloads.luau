-- For Luau, with its own vectors. Its JIT makes use of the types.
local host, scheduler, rate: number, bodies: number = ...
local position, velocity, speed, force, impulse = host.position, host.velocity, host.speed, host.force, host.impulse
local each_step, emit, on, wait_for = scheduler.each_step, scheduler.emit, scheduler.on, scheduler.wait_for
local yield = coroutine.yield

local workloads = {}

function workloads.hover(body: number, goal: vector)
	local lift = vector.create(0, 9.81, 0)
	while true do
		local place: vector, pace: vector = position(body), velocity(body)
		force(body, (goal - place) * 40 - pace * 8 + lift)
		yield()
	end
end

function workloads.patrol(body: number, heading: vector)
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
end

function workloads.sleepers(body: number, heading: vector)
	yield(3600 * rate)
	impulse(body, heading)
end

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

function workloads.relay(body: number, heading: vector)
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
end

local function fib(n: number): number
	return if n < 2 then n else fib(n - 1) + fib(n - 2)
end
workloads.fib = fib

function workloads.loop(n: number): number
	local sum = 0
	for i = 0, n - 1 do
		sum = sum * 0.999 + i * 0.5
	end
	return sum
end

return workloads
