//! The host's functions, on Lua's raw C API. A vector is three numbers, or in Luau its own type.
//!
//! Lua calls each with a live state that has room for 20 results, which is all that its API asks. A bad argument
//! is a Lua error, which jumps over these frames, so they hold nothing that must be dropped.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr::NonNull;

use common::world::{Vector, World};
use mlua::{Lua, Table, ffi, lua_CFunction, lua_State};

thread_local! {
    /// The world while [`lending`] lasts.
    static WORLD: Cell<Option<NonNull<World>>> = const { Cell::new(None) };
}

pub fn host(lua: &Lua) -> mlua::Result<Table> {
    let functions: [(&str, lua_CFunction); 6] = [
        ("position", position),
        ("velocity", velocity),
        ("speed", speed),
        ("force", force),
        ("impulse", impulse),
        ("nearby", nearby),
    ];
    let host = lua.create_table()?;
    for (name, function) in functions {
        // SAFETY: each function checks its arguments, and gives the count of the results that it pushed.
        host.set(name, unsafe { lua.create_c_function(function) }?)?;
    }
    Ok(host)
}

pub fn lending<T>(world: &mut World, work: impl FnOnce() -> T) -> T {
    WORLD.set(Some(world.into()));
    let result = work();
    WORLD.set(None);
    result
}

/// Declares a function whose first argument is a body's index.
macro_rules! host_function {
    ($name:ident, |$state:ident, $point:ident| $work:expr) => {
        unsafe extern "C-unwind" fn $name($state: *mut lua_State) -> c_int {
            // SAFETY: see the top of the file. `lending` borrows the world, and these functions never nest.
            unsafe {
                let body = ffi::luaL_checknumber($state, 1) as usize;
                match WORLD.get().and_then(|mut world| world.as_mut().points.get_mut(body)) {
                    Some($point) => $work,
                    None => ffi::luaL_argerror($state, 1, c"no such body".as_ptr()),
                }
            }
        }
    };
}

host_function!(position, |state, point| push_vector(state, point.position));
host_function!(velocity, |state, point| push_vector(state, point.velocity));
host_function!(speed, |state, point| {
    ffi::lua_pushnumber(state, point.speed());
    1
});
host_function!(force, |state, point| {
    point.add_force(vector_argument(state));
    0
});
host_function!(impulse, |state, point| {
    point.add_impulse(vector_argument(state));
    0
});

/// Gives a new list of the other bodies within a radius of a body.
unsafe extern "C-unwind" fn nearby(state: *mut lua_State) -> c_int {
    // SAFETY: see the top of the file. `lending` borrows the world, and these functions never nest.
    unsafe {
        let (body, radius) = (ffi::luaL_checknumber(state, 1) as usize, ffi::luaL_checknumber(state, 2));
        match WORLD.get().map(|world| world.as_ref()) {
            Some(world) if body < world.points.len() => {
                // With room for the usual number, the table seldom has to grow.
                ffi::lua_createtable(state, 8, 0);
                let mut count = 0;
                world.nearby(body, radius, |other| {
                    count += 1;
                    ffi::lua_pushinteger(state, other as _);
                    ffi::lua_rawseti(state, -2, count);
                });
                1
            }
            _ => ffi::luaL_argerror(state, 1, c"no such body".as_ptr()),
        }
    }
}

/// The same for LuaJIT's FFI. It fills `found`, which has room for every body, and gives the count.
pub unsafe extern "C" fn nearby_into(body: u32, radius: f64, found: *mut u32) -> u32 {
    let mut count = 0;
    if let Some(world) = WORLD.get() {
        // SAFETY: `lending` borrows the world, and no body is found twice.
        unsafe {
            world.as_ref().nearby(body as usize, radius, |other| {
                found.add(count).write(other as u32);
                count += 1;
            });
        }
    }
    count as u32
}

/// Gives the count of the values that it pushed.
unsafe fn push_vector(state: *mut lua_State, vector: Vector) -> c_int {
    cfg_select! {
        feature = "luau" => {
            let [x, y, z] = vector.map(|part| part as f32);
            // SAFETY: see the top of the file.
            unsafe { ffi::lua_pushvector(state, x, y, z) };
            1
        }
        _ => {
            for part in vector {
                // SAFETY: see the top of the file.
                unsafe { ffi::lua_pushnumber(state, part) };
            }
            3
        }
    }
}

/// The vector that follows the body.
unsafe fn vector_argument(state: *mut lua_State) -> Vector {
    cfg_select! {
        feature = "luau" => {
            // SAFETY: Luau gives the address of three floats, or does not return.
            unsafe { *ffi::luaL_checkvector(state, 2).cast::<[f32; 3]>() }.map(f64::from)
        }
        _ => {
            // SAFETY: see the top of the file.
            [2, 3, 4].map(|place| unsafe { ffi::luaL_checknumber(state, place) })
        }
    }
}
