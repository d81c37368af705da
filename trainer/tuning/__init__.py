"""Another operating point for a saved model, without fitting it again."""
