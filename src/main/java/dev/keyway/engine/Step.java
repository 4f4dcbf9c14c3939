package dev.keyway.engine;

import java.io.Serializable;

/**
 * The step of a pipeline on whose behalf stages run.
 *
 * @param name unique within a graph; counts are kept under it
 * @param label what its failures begin with
 * @param redirectsErrors whether rows that it cannot process go to its errors output
 */
public record Step(String name, String label, boolean redirectsErrors) implements Serializable {
  public static Step named(String name) {
    return new Step(name, name, false);
  }
}
