//! Values between scripts and JavaScript.

use jounce::Value;
use js_sys::{Array, Map, Object, Set, Symbol, TypeError};
use wasm_bindgen::prelude::*;

pub fn to_js(value: &Value) -> JsValue {
    let array = |items: &[Value]| items.iter().map(to_js).collect::<Array>();
    match value {
        Value::Nil => JsValue::NULL,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) => (*number).into(),
        Value::String(text) | Value::Keyword(text) | Value::Symbol(text) => text.into(),
        Value::Vector(items) | Value::List(items) => array(items).into(),
        Value::Set(items) => Set::new(&keys_to_js(items.iter())).into(),
        Value::Rotation(quaternion) => array(&quaternion.map(Value::Number)).into(),
        Value::Map(entries) => {
            let map = Map::new();
            for (key, (_, value)) in keys_to_js(entries.iter().map(|(key, _)| key)).iter().zip(entries) {
                map.set(&key, &to_js(value));
            }
            match entries.iter().all(|(key, _)| matches!(key, Value::Keyword(_))) {
                // Unlike assignment, this makes `__proto__` a key like any other.
                true => Object::from_entries(&map).expect("a map has entries").into(),
                false => map.into(),
            }
        }
        other => other.to_string().into(),
    }
}

/// Keywords become symbols if as strings they would merge with other keys.
fn keys_to_js<'a>(keys: impl Iterator<Item = &'a Value> + Clone) -> Array {
    let plain: Array = keys.clone().map(to_js).collect();
    if Set::new(&plain).size() == plain.length() {
        return plain;
    }
    keys.map(|key| if let Value::Keyword(name) = key { Symbol::for_(name).into() } else { to_js(key) })
        .collect()
}

/// `value` is from `copied` in `arguments.js`, which has checked its depth and its objects' classes.
pub fn from_js(value: &JsValue) -> Result<Value, JsValue> {
    if value.is_null_or_undefined() {
        return Ok(Value::Nil);
    } else if let Some(number) = value.as_f64() {
        return Ok(number.into());
    } else if let Some(truth) = value.as_bool() {
        return Ok(truth.into());
    } else if let Some(text) = value.as_string() {
        return Ok(text.into());
    } else if let Some(name) = value.dyn_ref().and_then(|symbol| Symbol::key_for(symbol).as_string()) {
        return Ok(Value::keyword(name));
    } else if !value.is_object() {
        let kind = value.js_typeof().as_string().unwrap_or_default();
        return Err(TypeError::new(&format!("a script cannot be given a {kind}")).into());
    }
    let items = || Array::from(value).iter().map(|item| from_js(&item)).collect::<Result<_, _>>();
    let entries = |pairs: Array, key_of: fn(Value) -> Value| {
        let entry = |pair: Array| Ok((key_of(from_js(&pair.get(0))?), from_js(&pair.get(1))?));
        pairs.iter().map(|pair| entry(pair.unchecked_into())).collect::<Result<_, JsValue>>().map(Value::Map)
    };
    if Array::is_array(value) {
        items().map(Value::Vector)
    } else if value.is_instance_of::<Set>() {
        items().map(Value::Set)
    } else if value.is_instance_of::<Map>() {
        entries(Array::from(value), |key| key)
    } else {
        entries(Object::entries(value.unchecked_ref::<Object>()), |key| match key {
            Value::String(name) => Value::Keyword(name),
            other => other,
        })
    }
}
