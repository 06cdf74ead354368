//! Collecting garbage, a little at a time, and holding a scene to its memory limit.

use super::Scene;
use crate::lang::fault::Result;
use crate::lang::heap::{GcProgress, Heap};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::vm::Vm;

impl Scene {
    /// Does a slice of incremental collection, and checks the memory limit. Every live value must be in the scene or
    /// the VM.
    pub fn tidy(&mut self, heap: &mut Heap, loaded: &LoadedCode, vm: &Vm) -> Result<()> {
        if heap.wants_collection() {
            self.begin_collection(heap, loaded, vm);
        }
        if heap.is_collecting() {
            self.collect_some(heap, loaded);
        }
        let outside = self.bytes() + vm.bytes();
        heap.reserve(outside).or_else(|_| {
            self.collect_all(heap, loaded, vm);
            heap.reserve(outside)
        })
    }

    pub fn collect_all(&mut self, heap: &mut Heap, loaded: &LoadedCode, vm: &Vm) {
        // A cycle that is under way keeps whatever was alive when it began.
        for is_fresh in [false, true] {
            if is_fresh {
                self.begin_collection(heap, loaded, vm);
            }
            while heap.is_collecting() {
                self.collect_some(heap, loaded);
            }
        }
    }

    fn begin_collection(&self, heap: &mut Heap, loaded: &LoadedCode, vm: &Vm) {
        heap.begin_collection();
        loaded.roots().chain(vm.roots()).for_each(|root| heap.mark(root));
        self.trace(&mut |root| heap.mark(root));
    }

    fn collect_some(&mut self, heap: &mut Heap, loaded: &LoadedCode) {
        let is_small = heap.is_small();
        let progress = if is_small { heap.finish_phase() } else { heap.collect_some() };
        if progress == GcProgress::Marked {
            self.dead_code.extend(loaded.code.unreachable_bundles(heap));
            self.removed_bodies.forget_unreachable(heap);
            if is_small {
                heap.finish_phase();
            }
        }
    }
}
