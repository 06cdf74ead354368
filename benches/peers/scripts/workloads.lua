-- For Lua 5.4 and LuaJIT. A vector is three numbers, so that no step makes garbage.
local host, scheduler, rate, bodies = ...
local position, velocity, speed, force, impulse = host.position, host.velocity, host.speed, host.force, host.impulse
local each_step, emit, on, wait_for = scheduler.each_step, scheduler.emit, scheduler.on, scheduler.wait_for
local task, yield, floor, sqrt = scheduler.task, coroutine.yield, math.floor, math.sqrt
local nearby, sin, cos = host.nearby, math.sin, math.cos

local workloads = {}

function workloads.hover(body, x, y, z)
	each_step(function()
		local px, py, pz = position(body)
		local vx, vy, vz = velocity(body)
		force(body, (x - px) * 40 - vx * 8, (y - py) * 40 - vy * 8 + 9.81, (z - pz) * 40 - vz * 8)
	end)
end

workloads.patrol = task(function(body, x, y, z)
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
end)

workloads.sleepers = task(function(body, x, y, z)
	yield(3600 * rate)
	impulse(body, x, y, z)
end)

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

workloads.relay = task(function(body, x, y, z)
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
end)

function workloads.constant(body)
	each_step(function()
		force(body, 0.1, 0, 0)
	end)
end

local function cross(ax, ay, az, bx, by, bz)
	return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
end

function workloads.orbit(body, x, y, z)
	each_step(function()
		local px, py, pz = position(body)
		local vx, vy, vz = velocity(body)
		local cx, cy, cz = cross(vx, vy, vz, 0, 2, 0)
		force(body, cx + 0.1 * (x - px), cy + 0.1 * (y - py), cz + 0.1 * (z - pz))
	end)
end

local function arrive(body, x, y, z, most)
	local px, py, pz = position(body)
	local vx, vy, vz = velocity(body)
	return clamp_length(3 * (x - px) - 2 * vx, 3 * (y - py) - 2 * vy, 3 * (z - pz) - 2 * vz, most)
end

function workloads.helper(body, x, y, z)
	each_step(function(time)
		force(body, arrive(body, x + cos(time), y + sin(time), z, 5))
	end)
end

local function new_pid(p, i, d)
	local dt, integral, last = 1 / rate, 0, nil
	return function(miss)
		local slope = 0
		if last then
			integral, slope = integral + miss * dt, (miss - last) / dt
		end
		last = miss
		return p * miss + i * integral + d * slope
	end
end

function workloads.pid(body, _, y)
	local pid = new_pid(6, 1, 3)
	each_step(function()
		local _, height = position(body)
		force(body, 0, pid(y + 1 - height), 0)
	end)
end

function workloads.state(body, x, y, z)
	local heat = 0
	each_step(function()
		heat = 0.99 * heat + speed(body)
		if heat > 50 then
			local vx, vy, vz = velocity(body)
			force(body, -vx, -vy, -vz)
		else
			force(body, arrive(body, x + 2, y, z, 5))
		end
	end)
end

local function flocking(body, x, y, z, reach)
	local px, py, pz = position(body)
	local vx, vy, vz = velocity(body)
	local fx, fy, fz = 4 * (x - px) - vx, 4 * (y - py) - vy, 4 * (z - pz) - vz
	local others = nearby(body, reach)
	for index = 1, #others do
		local other = others[index]
		local ox, oy, oz = position(other)
		local ux, uy, uz = velocity(other)
		local ax, ay, az = px - ox, py - oy, pz - oz
		local weight = 1 - sqrt(ax * ax + ay * ay + az * az) / reach
		fx = fx + (2 * ax + ux - vx) * weight
		fy = fy + (2 * ay + uy - vy) * weight
		fz = fz + (2 * az + uz - vz) * weight
	end
	return fx, fy, fz
end

function workloads.flock(body, x, y, z)
	each_step(function()
		force(body, flocking(body, x, y, z, 0.45))
	end)
end

-- The generated scripts use `clamp_length` too.
return workloads, clamp_length
