package dev.keyway.expression.eval;

/** Why a kernel has no result for one row. Has no stack trace, since whole files may fail. */
public final class RowFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public RowFailure(String reason) {
    super(reason, null, false, false);
  }
}
