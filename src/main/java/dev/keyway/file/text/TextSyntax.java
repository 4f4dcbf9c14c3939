package dev.keyway.file.text;

import dev.keyway.data.KeywayException;
import java.io.Serializable;

/**
 * The characters that structure a delimited file. A quote opens a field only at its start.
 *
 * @param quote 0 if nothing is quoted
 * @param trim whether spaces around a field are dropped
 */
public record TextSyntax(char delimiter, char quote, boolean trim) implements Serializable {
  public TextSyntax {
    if (delimiter > 127
        || quote > 127
        || delimiter == quote
        || delimiter == '\n'
        || delimiter == '\r') {
      throw KeywayException.invalid(
          "delimiter and quote must be two different ASCII characters, and no line break");
    }
    trim = trim && delimiter != ' ';
  }
}
