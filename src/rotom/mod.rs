//! rotom
