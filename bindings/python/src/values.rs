//! Values between Python and scripts.

use jounce::{Cell, ParamSetting, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyMapping, PySequence, PySet,
    PyString, PyTuple,
};

use crate::problems::OrRaise;

/// Jounce's own limit. It also ends the walk through a list that holds itself.
const MAX_DEPTH: usize = 500;

/// A class of `jounce._values`.
fn class<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    MODULE.get_or_try_init(py, || py.import("jounce._values").map(Bound::unbind))?.bind(py).getattr(name)
}

pub fn from_python(object: &Bound<PyAny>) -> PyResult<Value> {
    from_python_at(object, 0)
}

fn from_python_at(object: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    if depth > MAX_DEPTH {
        return Err(PyValueError::new_err(format!("a value for a script can nest at most {MAX_DEPTH} deep")));
    }
    let items = || object.try_iter()?.map(|item| from_python_at(&item?, depth + 1)).collect::<PyResult<_>>();
    let is_a = |name| object.is_instance(&class(object.py(), name)?);
    Ok(if object.is_none() {
        Value::Nil
    } else if let Ok(truth) = object.cast::<PyBool>() {
        Value::Bool(truth.is_true())
    } else if object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() {
        Value::Number(object.extract()?)
    } else if object.is_instance_of::<PyString>() {
        let text = object.extract()?;
        match () {
            _ if object.is_exact_instance_of::<PyString>() => Value::String(text),
            _ if is_a("Keyword")? => Value::Keyword(text),
            _ if is_a("Symbol")? => Value::Symbol(text),
            _ if is_a("Opaque")? => Value::Opaque(text),
            _ => Value::String(text),
        }
    } else if object.is_instance_of::<PyTuple>() && is_a("Rotation")? {
        Value::Rotation(object.extract()?)
    } else if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        // Python's order changes from one process to the next, and a run must not.
        let mut members: Vec<Value> = items()?;
        members.sort_by_cached_key(Value::to_string);
        Value::Set(members)
    } else if object.is_instance_of::<PyBytes>() || object.is_instance_of::<PyByteArray>() {
        return Err(no_value(object));
    } else if object.cast::<PySequence>().is_ok() {
        Value::Vector(items()?)
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        let entry = |entry: Bound<PyAny>| {
            let (key, value): (Bound<PyAny>, Bound<PyAny>) = entry.extract()?;
            Ok((key_from_python(&key, depth + 1)?, from_python_at(&value, depth + 1)?))
        };
        Value::Map(mapping.items()?.iter().map(entry).collect::<PyResult<_>>()?)
    } else if object.hasattr("tolist")? {
        // NumPy's arrays and scalars, and their like.
        from_python_at(&object.call_method0("tolist")?, depth + 1)?
    } else {
        Value::Number(object.extract().map_err(|_| no_value(object))?)
    })
}

/// A plain string is a keyword, as the keys of scripts' own maps are.
fn key_from_python(key: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    Ok(match from_python_at(key, depth)? {
        Value::String(text) if !key.is_instance(&class(key.py(), "String")?)? => Value::Keyword(text),
        other => other,
    })
}

fn no_value(object: &Bound<PyAny>) -> PyErr {
    let name = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!(
        "a script has no value for a `{name}`: give None, a bool, a number, a str, a sequence, a mapping, a set or \
         an array"
    ))
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Nil => Ok(py.None().into_bound(py)),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Number(number) => number.into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Keyword(name) => class(py, "Keyword")?.call1((name,)),
        Value::Symbol(name) => class(py, "Symbol")?.call1((name,)),
        Value::Rotation([x, y, z, w]) => class(py, "Rotation")?.call1((x, y, z, w)),
        Value::List(items) | Value::Vector(items) => {
            Ok(PyList::new(py, each(py, items, to_python)?)?.into_any())
        }
        Value::Set(members) => {
            let set = PySet::new(py, each(py, members, hashable)?)?;
            check_none_lost(set.len(), members.len())?;
            Ok(set.into_any())
        }
        Value::Map(entries) => {
            let map = PyDict::new(py);
            for (key, value) in entries {
                let key = match key {
                    Value::Keyword(name) => name.into_bound_py_any(py),
                    Value::String(text) => class(py, "String")?.call1((text,)),
                    other => hashable(py, other),
                };
                map.set_item(key?, to_python(py, value)?)?;
            }
            check_none_lost(map.len(), entries.len())?;
            Ok(map.into_any())
        }
        other => opaque(py, other),
    }
}

/// The printed form of a value that Python cannot hold.
pub fn opaque<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    class(py, "Opaque")?.call1((value.to_string(),))
}

fn hashable<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::List(items) | Value::Vector(items) => {
            Ok(PyTuple::new(py, each(py, items, hashable)?)?.into_any())
        }
        Value::Set(members) => {
            let set = PyFrozenSet::new(py, each(py, members, hashable)?)?;
            check_none_lost(set.len(), members.len())?;
            Ok(set.into_any())
        }
        Value::Map(_) => opaque(py, value),
        other => to_python(py, other),
    }
}

pub fn each<'py>(
    py: Python<'py>,
    values: &[Value],
    convert: fn(Python<'py>, &Value) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    values.iter().map(|value| convert(py, value)).collect()
}

fn check_none_lost(kept: usize, given: usize) -> PyResult<()> {
    if kept == given {
        return Ok(());
    }
    Err(PyValueError::new_err(
        "this map or set has keys that are equal in Python, such as :a and \"a\", or true and 1: use keys of one type",
    ))
}

pub fn cell_to_python<'py>(py: Python<'py>, cell: &Cell) -> PyResult<Bound<'py, PyAny>> {
    match cell {
        Cell::Number(number) => number.into_bound_py_any(py),
        Cell::Bool(truth) => truth.into_bound_py_any(py),
        Cell::Text(text) => text.into_bound_py_any(py),
        _ => Ok(py.None().into_bound(py)),
    }
}

/// The memory of an array of `float64`, which NumPy takes over without a copy.
pub fn numbers_to_python<'py>(py: Python<'py>, numbers: &[f64]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(numbers), |bytes| {
        for (slot, number) in bytes.as_chunks_mut().0.iter_mut().zip(numbers) {
            *slot = number.to_ne_bytes();
        }
        Ok(())
    })
}

/// Whether a parameter's value is text to be read as `--set` reads it.
fn is_written(value: &Bound<PyAny>) -> PyResult<bool> {
    Ok(value.is_instance_of::<PyString>() && !value.is_instance(&class(value.py(), "Marked")?)?)
}

pub fn setting(name: &str, value: &Bound<PyAny>) -> PyResult<ParamSetting> {
    match is_written(value)? {
        true => ParamSetting::parse(name, &value.extract::<String>()?).or_raise(value.py()),
        false => Ok(ParamSetting::new(name, from_python(value)?)),
    }
}

/// A parameter's value as `--set` would take it.
pub fn written(value: &Bound<PyAny>) -> PyResult<String> {
    if is_written(value)? {
        return value.extract();
    }
    let value = from_python(value)?;
    if matches!(value, Value::Number(number) if number.is_nan()) {
        // The text `nan` would be read as a string.
        return Err(PyValueError::new_err("a parameter cannot be varied over NaN"));
    }
    Ok(value.to_string())
}
