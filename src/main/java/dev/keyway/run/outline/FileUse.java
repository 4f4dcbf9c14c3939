package dev.keyway.run.outline;

import dev.keyway.data.KeywayException;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.StepSetting;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The files that a pipeline's steps read and write, as far as their names are known by now. */
public record FileUse(Binding binding) {
  /** The paths and globs of its sources and references. */
  List<String> inputs() {
    return Stream.of(
            steps("read").map(StepSetting::body),
            binding.file().section("references").values().stream(),
            loopSource())
        .flatMap(sources -> sources)
        .flatMap(source -> path(source).stream())
        .toList();
  }

  /** The path or glob whose rows its loop goes through. */
  public List<String> loopInputs() {
    return loopSource().flatMap(source -> path(source).stream()).toList();
  }

  private Stream<ConfigNode> loopSource() {
    return binding.file().root().find("for_each").flatMap(loop -> loop.find("read")).stream();
  }

  /** The steps that replace a file whole, each with its path. */
  Map<StepSetting, String> replaced() {
    Map<StepSetting, String> replaced = new LinkedHashMap<>();
    steps("write")
        .filter(write -> !appends(write.body()))
        .forEach(write -> path(write.body()).ifPresent(path -> replaced.put(write, path)));
    return replaced;
  }

  /** The paths and globs whose rows a write adds to what is there, so that a rerun doubles them. */
  public List<String> appended() {
    Set<String> feeding = new HashSet<>();
    List<String> paths = new ArrayList<>();
    List<StepSetting> steps = binding.file().steps();
    for (int i = steps.size() - 1; i >= 0; i--) {
      StepSetting step = steps.get(i);
      if (feeding.contains(step.name()) || (step.kind().equals("write") && appends(step.body()))) {
        step.inputs().forEach(input -> feeding.add(input.step()));
        if (step.kind().equals("read")) {
          path(step.body()).ifPresent(paths::add);
        }
      }
    }
    return paths;
  }

  private Stream<StepSetting> steps(String kind) {
    return binding.file().steps().stream().filter(step -> step.kind().equals(kind));
  }

  /** A table is appended to unless it says otherwise, and so may be that of a statement. */
  private boolean appends(ConfigNode write) {
    return write
        .find("mode")
        .map(
            mode -> !binding.canFill(mode) || binding.scope().text(mode).equalsIgnoreCase("append"))
        .orElse(!write.has("file"));
  }

  private Optional<String> path(ConfigNode settings) {
    return settings
        .find("file")
        .filter(binding::canFill)
        .flatMap(
            file -> {
              try {
                return Optional.of(binding.scope().path(file));
              } catch (KeywayException wrong) {
                // Planning refuses it, if a step uses it.
                return Optional.empty();
              }
            });
  }
}
