package dev.keyway.ssis.model;

import java.util.LinkedHashSet;
import java.util.Set;

/** What converting one task brought to light. */
public final class Remarks {
  public static final String TRAILING_SPACES =
      "SSIS counts trailing spaces when it compares text; Keyway does not.";
  public static final String ISO_DATES =
      "A date in text must be ISO 8601, name its month in English, or be the short date of a common locale; SSIS took further forms.";
  public static final String COLLATION =
      "Without a full cache SSIS compared keys by the database's collation, which by default ignores case."
          + " Remove ignore: case if yours does not, or add accents to it.";

  private final Set<String> notes = new LinkedHashSet<>();
  private final Set<String> unsupported = new LinkedHashSet<>();
  private final Set<String> parameters = new LinkedHashSet<>();

  /** Records a difference from SSIS that does not stop the pipeline from running. */
  public void note(String difference) {
    notes.add(difference);
  }

  /** Records something that did not convert. */
  public void refuse(String reason) {
    unsupported.add(reason);
  }

  public void use(String parameter) {
    parameters.add(parameter);
  }

  public void addAll(Remarks other) {
    notes.addAll(other.notes);
    unsupported.addAll(other.unsupported);
    parameters.addAll(other.parameters);
  }

  public Set<String> notes() {
    return notes;
  }

  public Set<String> unsupported() {
    return unsupported;
  }

  public Set<String> parameters() {
    return parameters;
  }
}
