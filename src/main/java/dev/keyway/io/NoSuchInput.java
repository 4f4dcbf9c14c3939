package dev.keyway.io;

import dev.keyway.data.KeywayException;

/** An input file that is not there. To a run, it may only be late. */
public final class NoSuchInput extends KeywayException {
  private static final long serialVersionUID = 1L;

  public NoSuchInput(String glob) {
    super(
        Kind.INVALID,
        (Storage.isGlob(glob) ? "no file matches " : "there is no file ") + glob,
        null);
  }
}
