fn filtered(source: Split, at: Place) -> Split { return first_blur(at.frame); }
