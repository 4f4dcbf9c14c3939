package dev.keyway.testing;

import java.nio.file.Path;
import java.util.stream.Stream;

/** A Python that has Beam's SDK and what Beam YAML needs. */
public final class BeamPython {
  private BeamPython() {}

  /** The one that KEYWAY_TEST_PYTHON names. Without it a test is skipped, or in CI fails. */
  public static Path program() {
    return Server.program(
        Stream.ofNullable(System.getenv("KEYWAY_TEST_PYTHON")).map(Path::of),
        "KEYWAY_TEST_PYTHON names no Python; pipelines/beam-yaml/README.md says how to get one");
  }
}
