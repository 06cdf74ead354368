-- A coroutine for each task. It yields nothing to go on in the next step, or a number of steps to sleep.
local host, name, rate = ...
local position, velocity, speed, force, impulse = host.position, host.velocity, host.speed, host.force, host.impulse
local resume, yield = coroutine.resume, coroutine.yield

local workloads = {}

function workloads.hover(body, goal)
	local lift = vector.create(0, 9.81, 0)
	while true do
		force(body, (goal - position(body)) * 40 - velocity(body) * 8 + lift)
		yield()
	end
end

function workloads.patrol(body, heading)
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

function workloads.sleepers(body, heading)
	yield(3600 * rate)
	impulse(body, heading)
	yield(math.huge)
end

-- Sleepers are kept by the step in which they wake, so they cost nothing until then.
local awake, asleep, now = {}, {}, 0

local function start(body, aim)
	local workload = workloads[name]
	table.insert(awake, coroutine.create(function()
		workload(body, aim)
	end))
end

local function step()
	local woken = asleep[now]
	if woken then
		table.move(woken, 1, #woken, #awake + 1, awake)
		asleep[now] = nil
	end
	local count, kept = #awake, 0
	for index = 1, count do
		local task = awake[index]
		local ok, steps = resume(task)
		if not ok then
			error(steps)
		elseif steps then
			local sleepers = asleep[now + steps] or {}
			table.insert(sleepers, task)
			asleep[now + steps] = sleepers
		else
			kept += 1
			awake[kept] = task
		end
	end
	for index = count, kept + 1, -1 do
		awake[index] = nil
	end
	now += 1
end

return start, step
