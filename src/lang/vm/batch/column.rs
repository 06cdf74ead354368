//! One register in all the lanes of a batch.

use crate::lang::value::Value;

/// As many as a mask has bits.
pub const LANES: usize = 64;

/// A bit for each lane.
pub type Mask = u64;

/// The lanes of a mask, lowest first.
#[inline(always)]
pub fn each_lane(mut lanes: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % LANES);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// Each type has an array of its own, so that a loop over numbers or vectors tests no tags.
#[derive(Debug)]
// Aligned arrays let an SSE instruction take its operand straight from memory.
#[repr(C, align(16))]
pub struct Column {
    pub numbers: [f64; LANES],
    pub vectors: [[f64; 3]; LANES],
    /// The value of every lane, if they are known to be the same. The masks then mean nothing.
    uniform: Option<Value>,
    in_numbers: Mask,
    in_vectors: Mask,
    /// Empty until it is needed.
    others: Vec<Value>,
}

impl Default for Column {
    fn default() -> Self {
        Self {
            uniform: Some(Value::Nil),
            in_numbers: 0,
            in_vectors: 0,
            numbers: [0.0; LANES],
            vectors: [[0.0; 3]; LANES],
            others: Vec::new(),
        }
    }
}

impl Column {
    #[inline(always)]
    pub fn uniform(&self) -> Option<Value> {
        self.uniform
    }

    #[inline]
    pub fn fill(&mut self, value: Value) {
        self.uniform = Some(value);
    }

    /// The lanes that hold numbers.
    #[inline(always)]
    pub fn number_lanes(&self) -> Mask {
        self.uniform.map_or(self.in_numbers, |value| all_if(matches!(value, Value::Num(_))))
    }

    #[inline(always)]
    pub fn vector_lanes(&self) -> Mask {
        self.uniform.map_or(self.in_vectors, |value| all_if(matches!(value, Value::Vec3(_))))
    }

    /// The lanes, of those given, whose values count as true.
    pub fn true_lanes(&self, lanes: Mask) -> Mask {
        let Some(value) = self.uniform else {
            let others = each_lane(lanes & !(self.in_numbers | self.in_vectors));
            return others.fold(lanes, |mask, lane| mask ^ Mask::from(!self.others[lane].is_true()) << lane);
        };
        lanes & all_if(value.is_true())
    }

    /// Copies a uniform number or vector into the first `count` places of its array, for a loop to read.
    #[inline]
    pub fn broadcast(&mut self, count: usize) {
        match self.uniform {
            Some(Value::Num(number)) => self.numbers[..count].fill(number),
            Some(Value::Vec3(vector)) => self.vectors[..count].fill(vector.into()),
            _ => {}
        }
    }

    /// Says which lanes have been written as numbers, and which as vectors. Any others are [put](Self::put).
    #[inline(always)]
    pub fn set_types(&mut self, numbers: Mask, vectors: Mask) {
        (self.uniform, self.in_numbers, self.in_vectors) = (None, numbers, vectors);
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Value {
        match self.uniform {
            Some(value) => value,
            None if self.in_numbers >> lane & 1 == 1 => Value::Num(self.numbers[lane]),
            None if self.in_vectors >> lane & 1 == 1 => Value::Vec3(self.vectors[lane].into()),
            None => self.others[lane],
        }
    }

    /// Sets lanes from a function, and gives those for which it had a value. What the rest held is lost.
    #[inline(always)]
    pub fn collect(&mut self, lanes: Mask, mut value: impl FnMut(usize) -> Option<Value>) -> Mask {
        let (mut numbers, mut vectors, mut done) = (0, 0, lanes);
        for lane in each_lane(lanes) {
            match value(lane) {
                Some(Value::Num(number)) => (self.numbers[lane], numbers) = (number, numbers | 1 << lane),
                Some(Value::Vec3(vector)) => {
                    (self.vectors[lane], vectors) = (vector.into(), vectors | 1 << lane)
                }
                Some(other) => self.put_other(lane, other),
                None => done &= !(1 << lane),
            }
        }
        self.set_types(numbers, vectors);
        done
    }

    /// The same for a function whose values are all of one type, or else count as missing. Its inner loop is over
    /// neighbouring lanes and keeps no masks, so the compiler can vectorise it.
    #[inline(always)]
    pub fn collect_alike(&mut self, lanes: Mask, mut value: impl FnMut(usize) -> Option<Value>) -> Mask {
        let (mut has_numbers, mut has_vectors, mut has_others, mut done, mut left) =
            (false, false, false, lanes, lanes);
        while left != 0 {
            let carried = left.wrapping_add(left & left.wrapping_neg());
            for lane in left.trailing_zeros() as usize..carried.trailing_zeros() as usize {
                match value(lane) {
                    Some(Value::Num(number)) => (self.numbers[lane], has_numbers) = (number, true),
                    Some(Value::Vec3(vector)) => (self.vectors[lane], has_vectors) = (vector.into(), true),
                    Some(other) => {
                        self.put_other(lane, other);
                        has_others = true;
                    }
                    None => done &= !(1 << lane),
                }
            }
            left &= carried;
        }
        self.set_types(done & all_if(has_numbers), done & all_if(has_vectors));
        done & all_if(u8::from(has_numbers) + u8::from(has_vectors) + u8::from(has_others) == 1)
    }

    /// As `collect` for the first lanes, from values that are in memory.
    #[inline(always)]
    pub fn gather<'v>(&mut self, values: impl Iterator<Item = &'v Value> + Clone) {
        let as_vector = |(out, value): (&mut [f64; 3], &Value)| {
            let Value::Vec3(vector) = value else { return None };
            *out = vector.to_array();
            Some(())
        };
        let as_number = |(out, value): (&mut f64, &Value)| {
            let Value::Num(number) = value else { return None };
            *out = *number;
            Some(())
        };
        if self.vectors.iter_mut().zip(values.clone()).try_for_each(as_vector).is_some() {
            return self.set_types(0, Mask::MAX);
        }
        if self.numbers.iter_mut().zip(values.clone()).try_for_each(as_number).is_some() {
            return self.set_types(Mask::MAX, 0);
        }
        let (mut numbers, mut vectors) = (0, 0);
        for (lane, value) in (0..LANES).zip(values) {
            match value {
                Value::Num(number) => (self.numbers[lane], numbers) = (*number, numbers | 1 << lane),
                Value::Vec3(vector) => {
                    (self.vectors[lane], vectors) = (vector.to_array(), vectors | 1 << lane)
                }
                other => self.put_other(lane, *other),
            }
        }
        self.set_types(numbers, vectors);
    }

    /// Passes the value of each of some lanes.
    #[inline(always)]
    pub fn scatter(&self, lanes: Mask, mut take: impl FnMut(usize, &Value)) {
        let (numbers, vectors) =
            if self.uniform.is_some() { (0, 0) } else { (self.in_numbers, self.in_vectors) };
        each_lane(lanes & numbers).for_each(|lane| take(lane, &Value::Num(self.numbers[lane])));
        each_lane(lanes & vectors).for_each(|lane| take(lane, &Value::Vec3(self.vectors[lane].into())));
        each_lane(lanes & !(numbers | vectors)).for_each(|lane| take(lane, &self.get(lane)));
    }

    /// Sets one lane of a column that is not uniform.
    #[inline(always)]
    pub fn put(&mut self, lane: usize, value: &Value) {
        match *value {
            Value::Num(number) => {
                (self.numbers[lane], self.in_numbers) = (number, self.in_numbers | 1 << lane)
            }
            Value::Vec3(vector) => {
                (self.vectors[lane], self.in_vectors) = (vector.into(), self.in_vectors | 1 << lane)
            }
            other => self.put_other(lane, other),
        }
    }

    #[inline]
    fn put_other(&mut self, lane: usize, value: Value) {
        if self.others.is_empty() {
            self.others.resize(LANES, Value::Nil);
        }
        self.others[lane] = value;
    }

    /// Becomes a copy of another column, in its first `count` lanes.
    pub fn copy_from(&mut self, other: &Self, lanes: Mask, count: usize) {
        (self.uniform, self.in_numbers, self.in_vectors) =
            (other.uniform, other.in_numbers, other.in_vectors);
        if other.uniform.is_some() {
            return;
        }
        if other.in_numbers & lanes != 0 {
            self.numbers[..count].copy_from_slice(&other.numbers[..count]);
        }
        if other.in_vectors & lanes != 0 {
            self.vectors[..count].copy_from_slice(&other.vectors[..count]);
        }
        each_lane(lanes & !(other.in_numbers | other.in_vectors))
            .for_each(|at| self.put_other(at, other.others[at]));
    }

    /// Takes another column's values in `lanes`, and keeps its own in the rest.
    pub fn blend(&mut self, other: &Self, lanes: Mask) {
        if let Some(value) = self.uniform {
            self.set_types(0, 0);
            each_lane(!lanes).for_each(|lane| self.put(lane, &value));
        }
        self.set_types(self.in_numbers & !lanes, self.in_vectors & !lanes);
        if let Some(value) = other.uniform {
            return each_lane(lanes).for_each(|lane| self.put(lane, &value));
        }
        let (numbers, vectors) = (other.in_numbers & lanes, other.in_vectors & lanes & !other.in_numbers);
        each_lane(numbers).for_each(|lane| self.numbers[lane] = other.numbers[lane]);
        each_lane(vectors).for_each(|lane| self.vectors[lane] = other.vectors[lane]);
        each_lane(lanes & !(numbers | vectors)).for_each(|lane| self.put_other(lane, other.others[lane]));
        self.set_types(self.in_numbers | numbers, self.in_vectors | vectors);
    }
}

#[inline(always)]
fn all_if(condition: bool) -> Mask {
    if condition { Mask::MAX } else { 0 }
}
