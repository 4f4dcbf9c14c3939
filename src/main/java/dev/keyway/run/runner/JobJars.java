package dev.keyway.run.runner;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Finds what an installation sends to a cluster with each job. */
final class JobJars {
  private JobJars() {}

  /** The paths of the job jar and of the user's drivers, which are the class path's other jars. */
  static List<String> find() {
    try {
      Path own = Path.of(JobJars.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      Path libraries = requireNonNull(own.toRealPath().getParent());
      Path job = libraries.resolveSibling("keyway-job.jar");
      if (!Files.exists(job)) {
        throw KeywayException.invalid(
            "a cluster needs the job jar " + job + "; build it with mvn package");
      }
      List<String> jars = new ArrayList<>(List.of(job.toString()));
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, 0)) {
        if (new File(entry).isFile() && !Path.of(entry).toRealPath().startsWith(libraries)) {
          jars.add(entry);
        }
      }
      return jars;
    } catch (IOException | URISyntaxException e) {
      throw KeywayException.failed("cannot find Keyway's own jars: " + e.getMessage(), e);
    }
  }
}
