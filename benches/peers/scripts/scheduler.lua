-- For all the Luas. A task is a coroutine, which yields nothing to go on in the next step, a number of steps to
-- sleep, or false if something else will wake it. What never waits is a plain function, which is given the time.
local rate = ...
local create, resume, running, yield = coroutine.create, coroutine.resume, coroutine.running, coroutine.yield

local scheduler = {}
-- Sleepers are kept by the step in which they wake, so they cost nothing until then.
local awake, asleep, now = {}, {}, 0
local updates, events, handlers, waiters = {}, {}, {}, {}

local function entry(tables, key)
	local found = tables[key]
	if not found then
		found = {}
		tables[key] = found
	end
	return found
end

local function append(list, item)
	list[#list + 1] = item
end

-- Gives a function that starts `work` as a task.
function scheduler.task(work)
	return function(body, x, y, z)
		append(awake, create(function()
			work(body, x, y, z)
			return false
		end))
	end
end

function scheduler.time()
	return now / rate
end

function scheduler.each_step(update)
	append(updates, update)
end

-- An event is a table with a `type`, and the `body` to which it goes in the next step.
function scheduler.emit(event)
	events[#events + 1] = event
end

function scheduler.on(type, body, handler)
	entry(handlers, type)[body] = handler
end

function scheduler.wait_for(type, body)
	entry(waiters, type)[body] = running()
	return yield(false)
end

local function deliver(event)
	local handling, waiting, body = handlers[event.type], waiters[event.type], event.body
	local handler, task = handling and handling[body], waiting and waiting[body]
	if handler then
		handler(event)
	end
	if task then
		waiting[body] = nil
		local ok, steps = resume(task, event)
		if not ok then
			error(steps)
		elseif steps ~= false then
			append(entry(asleep, now + (steps or 1)), task)
		end
	end
end

local function run_tasks(tasks)
	local count, kept = #tasks, 0
	for index = 1, count do
		local task = tasks[index]
		local ok, steps = resume(task)
		if steps == nil then
			kept = kept + 1
			tasks[kept] = task
		elseif not ok then
			error(steps)
		elseif steps then
			append(entry(asleep, now + steps), task)
		end
	end
	for index = count, kept + 1, -1 do
		tasks[index] = nil
	end
end

function scheduler.step()
	if events[1] then
		local due = events
		events = {}
		for index = 1, #due do
			deliver(due[index])
		end
	end
	local woken = asleep[now]
	if woken then
		local count = #awake
		for index = 1, #woken do
			awake[count + index] = woken[index]
		end
		asleep[now] = nil
	end
	run_tasks(awake)
	local time = now / rate
	for index = 1, #updates do
		updates[index](time)
	end
	now = now + 1
end

return scheduler
