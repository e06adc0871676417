"""Reading RDF and OWL: parsing the files, telling facts from vocabulary, naming things, and typing literals."""
