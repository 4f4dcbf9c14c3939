package dev.keyway.expression.function;

/** Text that may be read only so often, to stop a search that would not end. */
public final class MeteredText implements CharSequence {
  private final String text;
  private long readsLeft;

  public MeteredText(String text, long reads) {
    this.text = text;
    readsLeft = reads;
  }

  @Override
  public char charAt(int index) {
    if (--readsLeft < 0) {
      throw new OutOfReads();
    }
    return text.charAt(index);
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return text.subSequence(start, end);
  }

  @Override
  public String toString() {
    return text;
  }

  /** Thrown by the read that is one too many. */
  public static final class OutOfReads extends RuntimeException {
    public static final long serialVersionUID = 1L;

    OutOfReads() {
      super(null, null, false, false);
    }
  }
}
