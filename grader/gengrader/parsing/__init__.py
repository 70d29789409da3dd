"""Reading what people type and save: the answer sheet, numbers, options, tables and prose."""
