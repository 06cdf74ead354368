//! The reader: from bytes to forms.
