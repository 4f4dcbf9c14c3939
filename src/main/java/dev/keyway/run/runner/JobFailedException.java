package dev.keyway.run.runner;

import org.jspecify.annotations.Nullable;

/** The runner has given a job up. None of its tasks is at work, so it may be submitted again. */
public final class JobFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  JobFailedException(@Nullable Throwable cause) {
    super("the runner gave no reason", cause);
  }
}
