package dev.keyway.ssis.model;

/** What a column, an input or an output does with a row that it cannot process. */
public enum Disposition {
  FAIL,
  IGNORE,
  REDIRECT;

  public static Disposition onError(Xml element) {
    return named(element.get("errorRowDisposition"));
  }

  public static Disposition onTruncation(Xml element) {
    return named(element.get("truncationRowDisposition"));
  }

  /** Whether errors or truncations go to the error output. */
  public static boolean redirects(Xml element) {
    return onError(element) == REDIRECT || onTruncation(element) == REDIRECT;
  }

  private static Disposition named(String name) {
    return switch (name) {
      case "IgnoreFailure" -> IGNORE;
      case "RedirectRow" -> REDIRECT;
      default -> FAIL;
    };
  }
}
