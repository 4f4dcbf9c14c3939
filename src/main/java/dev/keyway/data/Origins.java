package dev.keyway.data;

/**
 * A row's origin within a job: its split, its line there, and which copy of that line it is.
 * Origins order as longs, so "first" has one meaning in whatever order rows arrive.
 *
 * <p>From the highest bit down, an origin holds the split, a bit that is clear if a sort gave the
 * line, the line, and the copy. Split and line each begin with two bits that say how wide they are,
 * so that small ones leave more room for copies. The copy is a path: each step that multiplies a
 * row appends its copy's number, and a last set bit marks the end.
 */
public final class Origins {
  /** The most splits of one job. */
  public static final int MOST_SPLITS = (1 << 18) - 2;

  /** The most lines of one split. */
  public static final long MOST_LINES = (1L << 34) - 1;

  private static final int TOP = Long.SIZE - 1;
  private static final int WIDTH_BITS = 2;
  private static final int[] SPLIT_WIDTHS = {4, 8, 12, 18};
  private static final int[] LINE_WIDTHS = {13, 20, 27, 34};

  private Origins() {}

  /** The origin of a source's line or row. */
  public static long of(int split, long line) {
    return pack(split, 1, line);
  }

  /** The origin of a sorted row, which takes its rank as its line, ahead of a split's own rows. */
  public static long ofRank(int split, long rank) {
    return pack(split, 0, rank);
  }

  private static long pack(int split, int isSource, long line) {
    int splitWidth = narrowest(SPLIT_WIDTHS, split + 1L);
    int lineWidth = narrowest(LINE_WIDTHS, line);
    long bits = ((long) splitWidth << SPLIT_WIDTHS[splitWidth]) | (split + 1L);
    bits = (((bits << 1) | isSource) << WIDTH_BITS) | lineWidth;
    bits = (bits << LINE_WIDTHS[lineWidth]) | line;
    return ((bits << 1) | 1) << (copyBits(splitWidth, lineWidth) - 1);
  }

  private static int narrowest(int[] widths, long value) {
    int width = 0;
    while (width < widths.length - 1 && value >> widths[width] != 0) {
      width++;
    }
    return width;
  }

  private static int copyBits(int splitWidth, int lineWidth) {
    return bitsAfterSplit(splitWidth) - 1 - WIDTH_BITS - LINE_WIDTHS[lineWidth];
  }

  private static int bitsAfterSplit(int splitWidth) {
    return TOP - WIDTH_BITS - SPLIT_WIDTHS[splitWidth];
  }

  private static int splitWidth(long origin) {
    return (int) field(origin, TOP - WIDTH_BITS, WIDTH_BITS);
  }

  private static int lineWidth(long origin) {
    return (int) field(origin, bitsAfterSplit(splitWidth(origin)) - 1 - WIDTH_BITS, WIDTH_BITS);
  }

  private static long field(long origin, int lowestBit, int bits) {
    return (origin >> lowestBit) & ((1L << bits) - 1);
  }

  /** The split's number; negative for a row from no source, or for one that a sort has ranked. */
  public static long split(long origin) {
    return field(origin, bitsAfterSplit(splitWidth(origin)) - 1, 1) == 0
        ? -1
        : nearestSplit(origin);
  }

  /** The split's number, even for a ranked row; negative for a row from no source. */
  public static int nearestSplit(long origin) {
    int width = splitWidth(origin);
    return origin < 0 ? -1 : (int) field(origin, bitsAfterSplit(width), SPLIT_WIDTHS[width]) - 1;
  }

  public static long line(long origin) {
    int width = lineWidth(origin);
    return field(origin, copyBits(splitWidth(origin), width), LINE_WIDTHS[width]);
  }

  /**
   * The origin of one of the copies that a step makes of a row. They keep the row's place among the
   * copies that earlier steps made. Once the bits run out, neighbouring copies share an origin.
   *
   * @param number from 0, and below {@code copies}
   */
  public static long ofCopy(long origin, int number, int copies) {
    if (origin <= 0) {
      return scattered(origin, number);
    }
    int free = Long.numberOfTrailingZeros(origin);
    int needed = bitsFor(copies);
    int taken = Math.min(free, needed);
    long path = ((long) (number >> (needed - taken)) << 1) | 1;
    return (origin & (origin - 1)) | (path << (free - taken));
  }

  /**
   * The origin of a row that comes by one of several branches, before all its copies in later ones.
   */
  public static long ofBranch(long origin, int branch, int branches) {
    if (origin <= 0) {
      return scattered(origin, branch);
    }
    int room = copyBits(splitWidth(origin), lineWidth(origin));
    int taken = Math.min(bitsFor(branches), room - 1);
    long path = field(origin, 0, room);
    long endMark = field(path, 0, taken) == 0 ? 0 : 1;
    return (origin - path)
        | ((long) (branch >> (bitsFor(branches) - taken)) << (room - taken))
        | (path >> taken)
        | endMark;
  }

  private static int bitsFor(int choices) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, choices) - 1);
  }

  /** Rows from no source have a hash as their origin, and so do their copies. */
  private static long scattered(long origin, int number) {
    return number == 0 ? origin : Bytes.mix(origin + number) | Long.MIN_VALUE;
  }
}
