"""Systems turn a time into a drawing. They import no GPU code."""
