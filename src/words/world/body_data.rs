//! What a script keeps on a body: a map of data, and tags.
//!
//! The map is attached to the body's handle in the heap, so that `(:hp b)`, `get` and patterns find it with no world.

use crate::lang::value::Ref;
use crate::words::checks::labels::check_lookup;
use crate::words::prelude::*;

/// The instructions that changing one key is worth.
const WORK_PER_KEY: usize = 32;
/// The usual functions of `update-data` that cannot start from nil, as `conj` can.
const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "inc", "dec", "min", "max", "clamp", "move-toward"];

words! { data, set_data, update_data, tags, is_tagged }

/// The map of data that the body carries. One key of it is read by `(:hp b)`, `get` or a map pattern. A handle
/// keeps it after its body is removed.
/// > (data (body (ball 1) :data {:hp 100})) ;=> {:hp 100}
#[word(Sensor, check = Steady, check = Lookups(check_lookup), check = Gives(|walk, _| Some(walk.body_data())))]
fn data(cx: &mut Cx, b: SubjectArg) -> Result<Value> {
    let data = match subject(cx, b) {
        Some(handle @ Value::Handle(Handle { kind: HandleKind::Body, .. })) => cx.heap.attached_to(handle),
        _ => cx.body(b).map(|body| cx.data_of(body))?,
    };
    data.map_or_else(|| cx.heap.map(&[]), Ok)
}

/// What is given, or else the target if that has just been removed.
fn subject(cx: &Cx, b: Option<Arg>) -> Option<Value> {
    b.map(|arg| arg.value).or_else(|| cx.former_target())
}

/// A removed body's data cannot be changed, or the code that follows a fatal hit would run again at the next hit.
fn body_to_change(cx: &mut Cx, b: Option<Arg>) -> Result<BodyId> {
    cx.body(b).map_err(|fault| match b.map(|arg| arg.value) {
        Some(Value::Handle(Handle { kind: HandleKind::Body, .. })) => fault.hint(
            "an earlier event of this step may have removed it: put `(when (exists b) …)` around the change",
        ),
        _ => fault,
    })
}

/// Sets each key of the body's data to the value after it.
/// > (bind (body (ball 1) :data {:hp 100})
/// >   (set-data :state :fleeing)
/// >   (data)) ;=> {:hp 100, :state :fleeing}
#[word(Instant, usage("(set-data b? key value…)"), check = SetsData)]
fn set_data(cx: &mut Cx, b: SubjectArg, key: Arg, value: Arg, more: Rest) -> Result<()> {
    let last = more.clone().last().unwrap_or(value);
    // With two arguments a body would pass for a key.
    let is_key_a_body = b.is_none() && cx.find_body(key.value).is_some();
    if is_key_a_body || !more.values.len().is_multiple_of(2) {
        if b.is_none() && !matches!(key.value, Value::Keyword(_)) {
            cx.body(Some(key))?;
        }
        return Err(last.error("this key has no value").hint(last.usage()));
    }
    let body = body_to_change(cx, b)?;
    cx.assoc_data(body, key.value, value.value)?;
    more.values.as_chunks().0.iter().try_for_each(|&[key, value]| cx.assoc_data(body, key, value))
}

/// Reads without a value and writes with one, so that the errors of both name the word that the user wrote.
#[word("update-data*", Instant, hidden, usage("(update-data b? key f x…)"))]
fn update_data(cx: &mut Cx, b: Arg, key: Value, f: Value, value: Option<Value>) -> Result<Option<Value>> {
    let body = body_to_change(cx, Some(b))?;
    if let Some(value) = value {
        return cx.assoc_data(body, key, value).map(|()| Some(value));
    }
    match (cx.heap.get(cx.data_of(body).unwrap_or_default(), key)?, f) {
        (None, Value::Word(f)) if ARITHMETIC.contains(&&*cx.loaded.dictionary[f].name) => {
            Err(missing_key(cx, body, key))
        }
        (value, _) => Ok(value),
    }
}

#[cold]
fn missing_key(cx: &Cx, body: BodyId, key: Value) -> Fault {
    let (key, entries) = (cx.heap.brief(key), cx.heap.entries(cx.data_of(body).unwrap_or_default()));
    let keys: Vec<_> = entries.into_iter().flatten().map(|(key, _)| cx.heap.brief(key)).collect();
    let hint = match nearest(&key, keys.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("give it a first value, as in `:data {{{key} 0}}`"),
    };
    Fault::new(format!("the data of {:?} has no key `{key}`", cx.world.name(body))).hint(hint)
}

/// A vector of the body's tags, as keywords. A handle keeps them after its body is removed.
/// > (tags (body (ball 1) :tags [:enemy :flying])) ;=> [:enemy :flying]
#[word(Sensor, check = Steady)]
fn tags(cx: &mut Cx, call: &Args, b: SubjectArg) -> Result<Vec<Value>> {
    let tags = match subject(cx, b).and_then(|name| cx.former_tags(name)) {
        Some(tags) => tags.to_vec(),
        None => {
            let body = cx.body(b)?;
            cx.world.tags(body).map_err(|_| unsupported(call))?
        }
    };
    cx.heap.afford(tags.len())?;
    Ok(tags.iter().map(|tag| cx.heap.keyword(tag)).collect())
}

/// Whether the body has a tag, or had it when it was removed.
/// > (tagged? (body (ball 1) :tags [:enemy]) :enemy) ;=> true
#[word("tagged?", Sensor, check = Steady)]
fn is_tagged(cx: &mut Cx, b: SubjectArg, tag: Label) -> Result<bool> {
    let has_tag = match subject(cx, b) {
        // What a ray or an event gives may be no body, and then has no tags.
        Some(handle @ Value::Handle(_)) => cx.is_tagged(handle, &tag),
        Some(name) if let Some(tags) = cx.former_tags(name) => tags.contains(&tag),
        _ => cx.body(b).map(|body| cx.world.has_tag(body, &tag))?,
    };
    match tag.strip_prefix("tag:") {
        Some(bare) if !has_tag => Err(Fault::new("`tagged?` takes a tag without \"tag:\"")
            .hint(format!("write `:{bare}`; the prefix is for an event's filter"))),
        _ => Ok(has_tag),
    }
}

/// Checks the option `:data`. It is no setting of the physics, so its word takes it from the call, by [`given`].
pub fn check_map(arg: Arg) -> Result<()> {
    match arg.value {
        Value::Map(_) => Ok(()),
        _ => Err(arg.mismatch("a map").hint("write it as in `:data {:hp 100}`")),
    }
}

/// The `:data` of a call.
pub fn given(call: &Args) -> Option<Value> {
    call.option(call.word.option_index("data")?).map(|arg| arg.value)
}

impl Cx<'_> {
    /// `None` if it has none.
    pub fn data_of(&self, body: BodyId) -> Option<Value> {
        self.heap.attachment(Thing::Body(body).key())
    }

    pub fn replace_data(&mut self, body: BodyId, data: Value) {
        self.heap.attach(Thing::Body(body).key(), self.world.name(body), data);
    }

    fn assoc_data(&mut self, body: BodyId, key: Value, value: Value) -> Result<()> {
        self.heap.afford(WORK_PER_KEY)?;
        let data = self.heap.assoc(self.data_of(body).unwrap_or_default(), key, value)?;
        self.replace_data(body, data);
        Ok(())
    }

    /// Gives a body the `:data` that it is made with. If a reload has made it again, that is a three-way merge: only
    /// the keys that the edit changed are set or removed.
    pub fn declare_data(&mut self, body: BodyId, given: Option<Value>) -> Result<()> {
        let forms = self.scene.form_effects_mut();
        let former = match given.filter(|_| forms.of_starting().is_some()) {
            Some(given) => forms.declared_data.insert(body, given),
            None => forms.declared_data.remove(&body),
        };
        let (former, given, now) =
            (former.unwrap_or_default(), given.unwrap_or_default(), self.data_of(body));
        if former.is_nil() && now.is_none() {
            self.replace_data(body, given);
            return Ok(());
        }
        let (heap, mut data) = (&mut *self.heap, now.unwrap_or_default());
        let entries = |heap: &Heap, map| heap.entries(map).into_iter().flatten().collect::<Vec<_>>();
        for (key, _) in entries(heap, former) {
            if heap.get(given, key)?.is_none() {
                data = heap.dissoc(data, key)?;
            }
        }
        for (key, value) in entries(heap, given) {
            if heap.get(former, key)?.try_map(|old| heap.equal(old, value))? != Some(true) {
                data = heap.assoc(data, key, value)?;
            }
        }
        self.replace_data(body, data);
        Ok(())
    }

    pub fn retire_data(&mut self, body: BodyId, name: Option<Ref>) {
        self.heap.retire(Thing::Body(body).key(), name);
        self.scene.form_effects_mut().declared_data.remove(&body);
    }

    /// The tags of a body that is gone, by its handle, or by its name while events may still tell of it.
    pub fn former_tags(&self, name: Value) -> Option<&[String]> {
        let removed = self.scene.removed_bodies();
        match name {
            Value::Handle(Handle { kind, id, name }) => match Thing::from_key(kind, id)? {
                Thing::Body(body) if !self.world.contains(body) => Some(removed.tags(body, name)),
                _ => None,
            },
            Value::Str(name) => {
                let name = self.heap.str(name);
                removed.tags_by_name(name).filter(|_| self.world.find(name).is_none())
            }
            _ => None,
        }
    }
}
