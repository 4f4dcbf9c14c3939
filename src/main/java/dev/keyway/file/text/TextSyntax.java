package dev.keyway.file.text;

import dev.keyway.data.KeywayException;
import java.io.Serializable;

/**
 * The characters that structure a delimited file. A quote opens a field only at its start.
 *
 * @param quote 0 if nothing is quoted
 * @param escape takes the character after it literally; 0 if there is none
 * @param trim whether spaces around a field are dropped
 */
public record TextSyntax(String delimiter, char quote, char escape, boolean trim)
    implements Serializable {
  /** Cuts a file into its lines: nothing is quoted, and text hardly holds this delimiter. */
  public static final TextSyntax LINES = new TextSyntax("\u001F", (char) 0, (char) 0, false);

  private static final int LONGEST_DELIMITER = 16;

  public TextSyntax {
    // To escape a quote with a quote is to double it, which always works.
    escape = escape == quote ? 0 : escape;
    if (delimiter.isEmpty() || delimiter.length() > LONGEST_DELIMITER) {
      throw KeywayException.invalid("delimiter must be 1 to 16 characters, or tab");
    }
    String signs = (delimiter + quote + escape).replace("\0", "");
    if (quote > 127
        || escape > 127
        || (quote != 0 && delimiter.indexOf(quote) >= 0)
        || (escape != 0 && delimiter.indexOf(escape) >= 0)
        || signs.contains("\n")
        || signs.contains("\r")) {
      throw KeywayException.invalid(
          "quote and escape must be ASCII characters that the delimiter does not hold, and none of them a line break");
    }
    trim = trim && !delimiter.equals(" ");
  }

  /** Whether one ASCII byte delimits and nothing escapes, which the fast paths need. */
  public boolean isSimple() {
    return delimiter.length() == 1 && delimiter.charAt(0) < 128 && escape == 0;
  }

  /** The delimiter of a syntax that is simple. */
  public byte delimiterByte() {
    return (byte) delimiter.charAt(0);
  }
}
