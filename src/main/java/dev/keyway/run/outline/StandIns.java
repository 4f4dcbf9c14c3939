package dev.keyway.run.outline;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.data.Value;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.io.Storage;
import dev.keyway.pipeline.Arguments;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.PipelineFile;
import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The values that {@code -p} gives {@code check} and {@code preview} for variables, which only a
 * run would set. Any name that the file uses and does not declare counts as such a variable.
 */
public final class StandIns {
  private final Binding given;
  private final Map<String, @Nullable String> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<String> parameters = new ArrayList<>();
  private final Map<String, Type> variables = new LinkedHashMap<>();

  public StandIns(PipelineFile file, Arguments arguments) {
    Variables start = Variables.atStart();
    given = Binding.of(file, arguments, start).withoutCreating();
    for (String name : arguments.names()) {
      texts.put(name, arguments.text(name));
      boolean isLoopFile = file.loops() && name.equalsIgnoreCase(Loop.FILE);
      if ((isLoopFile || file.mentions(name))
          && file.parameters().stream().noneMatch(name::equalsIgnoreCase)) {
        Value builtIn = start.find(name);
        variables.put(name, builtIn == null ? Binding.UNTYPED : builtIn.type());
      } else {
        parameters.add(name);
      }
    }
  }

  /** The file, with its parameters and the variables that were given. */
  public Binding root() {
    return set(given, variables);
  }

  /** The names that are not variables, and so must be declared. */
  public List<String> parameters() {
    return parameters;
  }

  /** Sets some variables: to what was given for them, and otherwise as unknown. */
  public Binding set(Binding binding, Map<String, Type> types) {
    Map<String, Type> unknown = new LinkedHashMap<>(types);
    Map<String, Value> known = new LinkedHashMap<>();
    types.forEach(
        (name, type) -> {
          if (texts.containsKey(name)) {
            unknown.remove(name);
            try {
              known.put(name, new Value(type, Conversions.parse(texts.get(name), type)));
            } catch (KeywayException e) {
              throw e.in("-p " + name);
            }
          }
        });
    return binding.withUnknown(unknown).with(known);
  }

  /** A loop's first pass: for the file that was given or else the first, or for an unknown row. */
  public Optional<Binding> firstPass(Binding binding) {
    Loop loop = new Loop(binding);
    if (!loop.isOverFiles()) {
      return Optional.of(set(binding, loop.variables()));
    }
    return Optional.ofNullable(binding.isChild() ? null : texts.get(Loop.FILE))
        .map(file -> Loop.Pass.of(Storage.isLocal(file) ? new File(file).getAbsolutePath() : file))
        .or(() -> loop.passes().stream().findFirst())
        .map(pass -> binding.with(pass.variables()));
  }
}
