"""The accuracy audit: the sampling design, the answers that count, the estimators and the verdict."""
