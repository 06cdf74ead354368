//! A runtime that JavaScript steps.

use jounce::{CompiledScene, Error, Event, MotionRuntime, ParamSetting, Problem, Report, RunOptions, Value};
use wasm_bindgen::prelude::*;

use crate::values::{from_js, to_js};
use crate::{Sandbox, named_values, records, thrown};

#[wasm_bindgen]
pub struct Scene(MotionRuntime);

/// The reports of several steps as one.
#[derive(Default)]
struct Reports {
    output: String,
    events: Vec<Event>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    has_halted: bool,
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new(
        sandbox: Sandbox,
        name: &str,
        source: &[u8],
        seed: Option<f64>,
        params: &JsValue,
    ) -> Result<Self, JsValue> {
        let params = named_values(params)?;
        let start = || {
            let mut runtime = sandbox.into_runtime();
            let text = runtime.decode(name, source)?;
            let mut scene = CompiledScene::new(runtime, name, text.as_str())?;
            seed.map_or(Ok(()), |seed| scene.set_seed(seed as u64))?;
            params.into_iter().try_for_each(|(name, value)| scene.apply_setting(&setting(&name, value)?))?;
            scene.start()
        };
        let mut runtime = start().map_err(thrown)?;
        // Nothing here seeks, and the journal would grow with each input for as long as a page is open.
        runtime.stop_journal();
        Ok(Self(runtime))
    }

    /// Stops early at an error or a `halt`.
    pub fn step(&mut self, count: f64) -> JsValue {
        let mut reports = Reports::default();
        reports.add(&self.0.take_report());
        for _ in 0..count as u64 {
            if reports.has_halted || !reports.errors.is_empty() {
                break;
            }
            reports.add(&self.0.step());
        }
        reports.into_js()
    }

    pub fn advance(&mut self, seconds: f64) -> JsValue {
        let mut reports = Reports::default();
        reports.add(&self.0.advance(seconds));
        reports.into_js()
    }

    pub fn evaluate(&mut self, source: &str) -> Result<JsValue, JsValue> {
        Ok(to_js(&self.0.eval(source).map_err(thrown)?))
    }

    pub fn run(&mut self, source: &str, target: Option<String>, params: &JsValue) -> Result<(), JsValue> {
        let options = target.into_iter().fold(RunOptions::new(), RunOptions::target);
        let options =
            named_values(params)?.into_iter().fold(options, |all, (name, value)| all.param(name, value));
        self.0.run(source, options).map(drop).map_err(thrown)
    }

    pub fn set_param(&mut self, name: &str, value: &JsValue) -> Result<(), JsValue> {
        setting(name, from_js(value)?).and_then(|setting| self.0.apply_setting(&setting)).map_err(thrown)
    }

    pub fn set_input(&mut self, name: &str, value: &JsValue) -> Result<(), JsValue> {
        self.0.set_input(name, from_js(value)?).map_err(thrown)
    }

    pub fn emit(&mut self, kind: &str, data: &JsValue) -> Result<(), JsValue> {
        self.0.emit(kind, from_js(data)?).map_err(thrown)
    }

    pub fn hash(&self) -> String {
        format!("{:016x}", self.0.state_hash())
    }

    pub fn time(&self) -> f64 {
        self.0.time()
    }

    pub fn rate(&self) -> u32 {
        self.0.rate()
    }

    pub fn duration(&self) -> Option<f64> {
        self.0.length()
    }

    pub fn poses(&self) -> Vec<f64> {
        let poses = self.0.bodies().map(|body| body.interpolated_pose());
        poses.flat_map(|pose| pose.position.into_iter().chain(pose.rotation)).collect()
    }

    pub fn ids(&self) -> Vec<f64> {
        self.0.bodies().map(|body| body.id() as f64).collect()
    }

    pub fn bodies(&self) -> JsValue {
        to_js(&Value::Vector(self.0.bodies().map(records::body).collect()))
    }

    pub fn camera(&self) -> JsValue {
        to_js(&self.0.camera().map_or(Value::Nil, records::camera))
    }
}

/// A string is read as `--set` reads it, so that it may have a unit.
fn setting(name: &str, value: Value) -> Result<ParamSetting, Error> {
    match value {
        Value::String(text) => ParamSetting::parse(name, &text),
        value => Ok(ParamSetting::new(name, value)),
    }
}

impl Reports {
    fn add(&mut self, report: &Report) {
        self.output += report.output();
        self.events.extend_from_slice(report.events());
        self.errors.extend_from_slice(report.errors());
        self.warnings.extend_from_slice(report.warnings());
        self.has_halted |= report.has_halted();
    }

    /// Most steps report nothing, and are spared the making of an object.
    fn into_js(self) -> JsValue {
        let has_problems = !self.errors.is_empty() || !self.warnings.is_empty();
        if self.output.is_empty() && self.events.is_empty() && !has_problems && !self.has_halted {
            return JsValue::NULL;
        }
        to_js(&Value::record([
            ("output", self.output.into()),
            ("events", Value::Vector(self.events.iter().map(records::event).collect())),
            ("errors", records::problems(&self.errors)),
            ("warnings", records::problems(&self.warnings)),
            ("halted", self.has_halted.into()),
        ]))
    }
}
