"""How documents print numbers, dates, currencies and durations."""
