"""Files on disk, which are the truth: projects, features, journals, READMEs and safe writes."""
