-- For Lua 5.4 and LuaJIT. A vector is three numbers, so that no step makes garbage.
local host, scheduler, rate, bodies = ...
local position, velocity, speed, force, impulse = host.position, host.velocity, host.speed, host.force, host.impulse
local each_step, emit, on, wait_for = scheduler.each_step, scheduler.emit, scheduler.on, scheduler.wait_for
local yield, floor, sqrt = coroutine.yield, math.floor, math.sqrt

local workloads = {}

function workloads.hover(body, x, y, z)
	while true do
		local px, py, pz = position(body)
		local vx, vy, vz = velocity(body)
		force(body, (x - px) * 40 - vx * 8, (y - py) * 40 - vy * 8 + 9.81, (z - pz) * 40 - vz * 8)
		yield()
	end
end

function workloads.patrol(body, x, y, z)
	local pushing, resting = floor(rate / 2), floor(rate / 4)
	while true do
		for _ = 1, pushing do
			force(body, x * 2, y * 2, z * 2)
			yield()
		end
		for _ = 1, rate do
			if speed(body) < 0.5 then
				break
			end
			yield()
		end
		impulse(body, x, y, z)
		yield(resting)
	end
end

function workloads.sleepers(body, x, y, z)
	yield(3600 * rate)
	impulse(body, x, y, z)
end

local function clamp_length(x, y, z, most)
	local length = sqrt(x * x + y * y + z * z)
	if length > most then
		local scale = most / length
		return x * scale, y * scale, z * scale
	end
	return x, y, z
end

function workloads.controller(body, x, y, z)
	local dt, ix, iy, iz = 1 / rate, 0, 0, 0
	each_step(function()
		local px, py, pz = position(body)
		local vx, vy, vz = velocity(body)
		local mx, my, mz = x - px, y - py, z - pz
		ix, iy, iz = clamp_length(ix + mx * dt, iy + my * dt, iz + mz * dt, 1)
		local wx, wy, wz = clamp_length(mx * 4 + ix - vx * 4, my * 4 + iy - vy * 4, mz * 4 + iz - vz * 4, 5)
		local lift = wy + 9.81
		force(body, wx, lift < 0 and 0 or lift > 12 and 12 or lift, wz)
	end)
end

function workloads.relay(body, x, y, z)
	local neighbour, resting = (body + 1) % bodies, floor(rate / 10)
	on("ping", body, function(event)
		impulse(body, event.x, event.y, event.z)
		emit({ type = "pong", body = event.from })
	end)
	yield(1 + body % 14)
	while true do
		emit({ type = "ping", body = neighbour, from = body, x = x, y = y, z = z })
		wait_for("pong", body)
		impulse(body, -x, -y, -z)
		yield(resting)
	end
end

local function fib(n)
	if n < 2 then
		return n
	end
	return fib(n - 1) + fib(n - 2)
end
workloads.fib = fib

function workloads.loop(n)
	local sum = 0.0
	-- Counting in floats spares Lua 5.4 a conversion in each pass.
	for i = 0.0, n - 1 do
		sum = sum * 0.999 + i * 0.5
	end
	return sum
end

return workloads
