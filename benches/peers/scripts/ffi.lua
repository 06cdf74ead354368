-- The host's functions for LuaJIT, which compiles them into their callers.
local nearby_address, bodies = ...
local ffi = require("ffi")
ffi.cdef("typedef struct { double px, py, pz, vx, vy, vz, fx, fy, fz; } Point;")

local pointer, sqrt = ffi.typeof("Point *"), math.sqrt
local host, points = {}, nil
local nearby_into = ffi.cast("uint32_t (*)(uint32_t, double, uint32_t *)", nearby_address)
local found, new_table = ffi.new("uint32_t[?]", bodies), require("table.new")

function host.lend(address)
	points = ffi.cast(pointer, address)
end

function host.position(body)
	local point = points[body]
	return point.px, point.py, point.pz
end

function host.velocity(body)
	local point = points[body]
	return point.vx, point.vy, point.vz
end

function host.speed(body)
	local point = points[body]
	return sqrt(point.vx * point.vx + point.vy * point.vy + point.vz * point.vz)
end

function host.force(body, x, y, z)
	local point = points[body]
	point.fx, point.fy, point.fz = point.fx + x, point.fy + y, point.fz + z
end

function host.impulse(body, x, y, z)
	local point = points[body]
	point.vx, point.vy, point.vz = point.vx + x, point.vy + y, point.vz + z
end

function host.nearby(body, radius)
	local count = nearby_into(body, radius, found)
	local list = new_table(count, 0)
	for index = 1, count do
		list[index] = found[index - 1]
	end
	return list
end

return host
