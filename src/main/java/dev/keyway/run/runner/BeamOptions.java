package dev.keyway.run.runner;

import dev.keyway.data.KeywayException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;

/**
 * Makes Beam's options from a runner's defaults and the user's {@code --beam} values, which win.
 */
final class BeamOptions {
  private BeamOptions() {}

  static <T extends PipelineOptions> T parse(
      Class<T> type, Map<String, String> defaults, Map<String, String> own) {
    if (!own.isEmpty()) {
      registerAll();
    }
    Map<String, String> all = new LinkedHashMap<>(defaults);
    all.putAll(own);
    try {
      return PipelineOptionsFactory.fromArgs(
              all.entrySet().stream()
                  .map(option -> "--" + option.getKey() + "=" + option.getValue())
                  .toArray(String[]::new))
          .as(type);
    } catch (IllegalArgumentException e) {
      throw KeywayException.invalid("--beam: " + e.getMessage(), e);
    }
  }

  /** Lets Beam know every option by its name, which the command's preparation has put off. */
  static void registerAll() {
    ServiceLoader.load(PipelineOptionsRegistrar.class)
        .forEach(found -> found.getPipelineOptions().forEach(PipelineOptionsFactory::register));
  }
}
