//! From AXI4 to a memory port.

use gatesmith_dsl::prelude::*;

use super::{Axi, AxiReadData, AxiWriteResponse, SLVERR};
use crate::memory::{Port, Request};

impl Axi {
    /// Serves AXI4 from a memory port, with no latency. Reads and write bursts take turns.
    #[doc(hidden)]
    #[named]
    pub fn serve(self, m: &Module, Port { request, response }: Port) {
        let Self { aw, w, b, ar, r } = self;
        let shape = request.data.shape();
        let is_committed = m.reg(bit()).reset(0);
        let was_writing = m.reg(bit()).reset(0);
        let can_write = aw.valid & w.valid;
        let is_writing = is_committed.mux(was_writing, can_write & !(ar.valid & was_writing));
        m.when(request.valid, || {
            is_committed.next(!request.ready | request.data.continues());
            was_writing.next(is_writing);
        });

        let written = m.reg(request.data.len).reset(0);
        written.enable(w.fire()).next(w.data.last.mux(0, written + 1));
        let address = aw.data.addr + (written.extend(shape.address_bits) << shape.offset_bits());
        let write = shape.write(
            address,
            aw.data.len.truncate(shape.len_bits) - written,
            w.data.data,
            w.data.strb,
        );
        let read = shape.read(ar.data.addr, ar.data.len.truncate(shape.len_bits));
        request.data.drive(is_writing.mux::<Request>(write, read));
        request.valid.drive(is_writing.mux::<Sig>(can_write, ar.valid));
        ar.ready.drive(request.ready & !is_writing);
        w.ready.drive(request.fire() & is_writing);
        aw.ready.drive(w.fire() & w.data.last);

        let (answer, id) = (response.data, lit(0, 1));
        let resp = answer.error.mux(lit(SLVERR, 2), 0);
        b.data.drive(AxiWriteResponse { id, resp });
        r.data.drive(AxiReadData { id, data: answer.data, resp, last: answer.last });
        b.valid.drive(response.valid & answer.write);
        r.valid.drive(response.valid & !answer.write);
        response.ready.drive(answer.write.mux::<Sig>(b.ready, r.ready));
    }
}
