package dev.keyway.run.outline;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.jdbc.Script;
import dev.keyway.pipeline.Binding;
import dev.keyway.pipeline.Entry;
import dev.keyway.pipeline.PipelineFile;
import dev.keyway.pipeline.ValueSetting;
import dev.keyway.pipeline.yaml.ConfigNode;
import dev.keyway.run.entry.Action;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what is wrong with a job's files and parameters, before any of it runs. */
public final class Preflight extends Walk {
  /**
   * The file whose entries are checked too. Those of the files that it runs wait for their turn.
   */
  private final @Nullable PipelineFile current;

  private @Nullable KeywayException missingParameter;
  private boolean mayHaveMadeFiles;

  private Preflight(@Nullable PipelineFile current) {
    this.current = current;
  }

  /**
   * Refuses a file that could not run, a circle of files, and a parameter that has no value.
   *
   * @param given the names that the command sets, each of which some file must declare
   */
  public static void checkJob(Binding root, Collection<String> given) {
    Preflight preflight = new Preflight(null);
    JobOutline outline = preflight.file(root);
    // A misspelt name is the better account of a parameter that has no value.
    if (outline.isComplete()) {
      checkDeclared(given, outline.parameters());
    }
    preflight.requireParameters();
  }

  /** The same for one pass of a file, which is about to start. Its own entries are checked too. */
  public static void checkPass(Binding pass) {
    Preflight preflight = new Preflight(pass.file());
    preflight.pass(pass);
    preflight.requireParameters();
  }

  /** Refuses a name that is not among some parameters. */
  public static void checkDeclared(Collection<String> given, Set<String> declared) {
    for (String name : given) {
      if (declared.stream().noneMatch(name::equalsIgnoreCase)) {
        throw KeywayException.invalid(
            "the pipeline has no parameter "
                + KeywayException.quote(name)
                + ". "
                + Names.suggest(name, declared));
      }
    }
  }

  private void requireParameters() {
    if (missingParameter != null) {
      throw missingParameter;
    }
  }

  @Override
  protected void enter(Binding binding) {
    binding.file().checkRunnable();
    if (binding.isChild()) {
      // Its planning would find this only after the files before it had published.
      binding.file().checkAllRead();
    }
    if (missingParameter == null && !isInQueryLoop()) {
      missingParameter = binding.missingParameters().values().stream().findFirst().orElse(null);
    }
  }

  @Override
  protected void visit(Entry entry, Binding binding, boolean knowsVariables) {
    if (!binding.file().equals(current) || !knowsVariables || missingParameter != null) {
      return;
    }
    entry.condition().ifPresent(when -> when.validateCondition(binding.variables()));
    ConfigNode settings = entry.settings();
    switch (entry.kind()) {
      case PIPELINE -> {
        Stream.concat(Stream.of(entry.subject()), settings.map("params").values().stream())
            .flatMap(setting -> setting.values().stream())
            .forEach(binding.scope()::requireNames);
      }
      case VALUE -> new ValueSetting(entry.subject()).validateValue(binding.variables());
      case SQL -> {
        if (!binding.awaitsValue(settings) && !(mayHaveMadeFiles && settings.has("file"))) {
          checkStatements(entry, binding);
        }
      }
      default -> {
        settings.values().stream()
            .filter(value -> !value.key().equals("when"))
            .forEach(binding.scope()::requireNames);
        if (!binding.awaitsValue(settings) && !entry.isConditional()) {
          Action.of(entry, binding.scope());
        }
        mayHaveMadeFiles = true;
      }
    }
  }

  @Override
  protected void end(Binding binding, boolean knowsVariables) {
    if (binding.file().equals(current)
        && binding.file().loops()
        && knowsVariables
        && missingParameter == null) {
      new Loop(binding).validate();
    }
  }

  private static void checkStatements(Entry entry, Binding binding) {
    Script script = binding.script(entry);
    if (!entry.section().equals("before")) {
      script.validate(binding.variables());
    }
    if (entry.section().equals("after")) {
      script.refuseRollback();
    }
  }

  @Override
  protected void leave(Entry entry, JobOutline outline) {
    for (ConfigNode own :
        outline.isComplete() ? entry.settings().map("params").values() : List.<ConfigNode>of()) {
      own.locate(
          () -> {
            checkDeclared(List.of(own.key()), outline.parameters());
            return own;
          });
    }
  }

  @Override
  protected boolean visitsOnFailure() {
    return true;
  }
}
