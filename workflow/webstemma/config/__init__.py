"""The study's config: one Pydantic model, `model.Config`, made of the stages' settings."""
