"""Right and wrong TD code, written from the public interface alone.

Nothing here uses the reference's algorithms or the checker's fault models.
"""
