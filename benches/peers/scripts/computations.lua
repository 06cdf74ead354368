-- For Lua 5.4 and LuaJIT.
local floor, sqrt = math.floor, math.sqrt

local computations = {}

local function fib(n)
	if n < 2 then
		return n
	end
	return fib(n - 1) + fib(n - 2)
end
computations.fib = fib

function computations.loop(n)
	local sum = 0.0
	-- Counting in floats spares Lua 5.4 a conversion in each pass.
	for i = 0.0, n - 1 do
		sum = sum * 0.999 + i * 0.5
	end
	return sum
end

local function tak(a, b, c)
	if b < a then
		return tak(tak(a - 1, b, c), tak(b - 1, c, a), tak(c - 1, a, b))
	end
	return c
end

function computations.tak(n)
	return tak(3.0 * n, 2.0 * n, 1.0 * n)
end

computations["n-body"] = function(steps)
	local bodies = {}
	for i = 0, 7 do
		bodies[i + 1] =
			{ x = 1 + i, y = 0.1 * i, z = math.sin(i), vx = 0, vy = sqrt(1 / (1 + i)), vz = 0, m = 1 / (10 + i) }
	end
	for _ = 1, steps do
		for i = 1, #bodies do
			local p, ax, ay, az = bodies[i], 0, 0, 0
			for j = 1, #bodies do
				if i ~= j then
					local o = bodies[j]
					local dx, dy, dz = o.x - p.x, o.y - p.y, o.z - p.z
					local r2 = dx * dx + dy * dy + dz * dz
					local k = o.m / (r2 * sqrt(r2))
					ax, ay, az = ax + dx * k, ay + dy * k, az + dz * k
				end
			end
			p.vx, p.vy, p.vz = p.vx + ax * 0.001, p.vy + ay * 0.001, p.vz + az * 0.001
		end
		for i = 1, #bodies do
			local p = bodies[i]
			p.x, p.y, p.z = p.x + p.vx * 0.001, p.y + p.vy * 0.001, p.z + p.vz * 0.001
		end
	end
	return bodies[1].x
end

local side, ways = 120, { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }

local function is_open(i, j)
	return i > -1 and i < side and j > -1 and j < side and not (i % 4 == 0 and (i * 7) % side ~= j and i > 0)
end

local function search()
	local frontier, seen, distance = { 0 }, { [0] = 0 }, 1
	while #frontier > 0 do
		local reached = {}
		for _, cell in ipairs(frontier) do
			for _, way in ipairs(ways) do
				local i, j = floor(cell / side) + way[1], cell % side + way[2]
				local key = i * side + j
				if is_open(i, j) and not seen[key] then
					reached[#reached + 1] = key
					seen[key] = distance
				end
			end
		end
		frontier, distance = reached, distance + 1
	end
	local farthest = 0
	for _, found in pairs(seen) do
		if found > farthest then
			farthest = found
		end
	end
	return farthest
end

computations["path-finding"] = function(searches)
	local sum = 0
	for _ = 1, searches do
		sum = sum + search()
	end
	return sum
end

return computations
