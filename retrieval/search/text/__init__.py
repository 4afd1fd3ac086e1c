"""Words, terms and sentences, in English and Spanish."""
