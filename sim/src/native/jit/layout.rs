//! Where values lie in the block of bytes that compiled code works on.

/// The bytes of a line of the processor's cache.
pub(super) const LINE: u32 = 64;

/// A little-endian number of 1, 2, 4 or 8 bytes, or a vector.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub offset: u32,
    pub bytes: u32,
}

impl Cell {
    pub(super) const VECTOR_BYTES: u32 = 16;

    /// One of the [words](Layout::words) from `start` on.
    pub(super) fn word(start: u32, index: u32) -> Self {
        Self { offset: start + 8 * index, bytes: 8 }
    }

    pub(super) fn moved(self, distance: u32) -> Self {
        Self { offset: self.offset + distance, ..self }
    }

    pub(super) fn get(self, state: &[u8]) -> u64 {
        let mut bytes = [0; 8];
        bytes[..self.bytes as usize].copy_from_slice(&state[self.span()]);
        u64::from_le_bytes(bytes)
    }

    pub(super) fn set(self, state: &mut [u8], value: u64) {
        state[self.span()].copy_from_slice(&value.to_le_bytes()[..self.bytes as usize]);
    }

    pub(super) fn span(self) -> std::ops::Range<usize> {
        self.offset as usize..(self.offset + self.bytes) as usize
    }
}

/// The fewest bytes of a cell that holds the bits of `mask`.
pub(super) fn bytes_for(mask: u64) -> u32 {
    (64 - mask.leading_zeros()).div_ceil(8).next_power_of_two()
}

pub(super) struct Layout {
    /// The bytes that are taken.
    pub size: u32,
}

impl Layout {
    /// The offset of room for so many bytes.
    pub(super) fn room(&mut self, bytes: u32, alignment: u32) -> u32 {
        let offset = self.size.next_multiple_of(alignment);
        self.size = offset.checked_add(bytes).expect("the nets of a design take less than 4 GiB");
        offset
    }

    pub(super) fn cell(&mut self, bytes: u32) -> Cell {
        Cell { offset: self.room(bytes, bytes), bytes }
    }

    /// The offset of so many cells of 8 bytes, side by side.
    pub(super) fn words(&mut self, count: usize) -> u32 {
        self.room(8 * count as u32, 8)
    }
}
