//! What differs between the systems' disks.

mod held;
mod spelling;

pub(crate) use held::{rename_when_free, wait_until_replaceable, when_free};
pub(crate) use spelling::{real_path, spelled_as_on_disk};
