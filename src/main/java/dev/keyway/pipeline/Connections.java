package dev.keyway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.Database;
import dev.keyway.pipeline.Arguments.Argument;
import dev.keyway.pipeline.yaml.ConfigNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A file's {@code connections}, each made when it is first needed. None connects until it is used.
 */
final class Connections {
  private final Map<String, ConfigNode> declared;
  private final Scope scope;
  private final boolean createsFiles;
  private final Map<String, Database> databases = new HashMap<>();

  Connections(Map<String, ConfigNode> declared, Scope scope, boolean createsFiles) {
    this.declared = declared;
    this.scope = scope;
    this.createsFiles = createsFiles;
  }

  /** The database that a setting names. */
  Database named(ConfigNode name) {
    List<String> names = List.copyOf(declared.keySet());
    int found = Names.indexOf(scope.text(name), names);
    if (found < 0) {
      throw name.invalid(
          "no connection is called "
              + KeywayException.quote(scope.text(name))
              + ". "
              + (names.isEmpty()
                  ? "Declare it under connections, or include the file that does."
                  : Names.suggest(scope.text(name), names)));
    }
    return define(requireNonNull(declared.get(names.get(found))));
  }

  Optional<Database> find(String name) {
    return Optional.ofNullable(declared.get(name)).map(this::define);
  }

  private Database define(ConfigNode connection) {
    return databases.computeIfAbsent(
        connection.key(), name -> connection.locate(() -> create(connection)));
  }

  private Database create(ConfigNode connection) {
    Map<String, Secret> properties = new LinkedHashMap<>();
    connection
        .map("properties")
        .forEach((key, value) -> properties.put(key, Secret.property(key, recipe(value))));
    ConfigNode url = connection.get("url");
    Database database =
        new Database(
            connection.key(),
            Secret.setting(scope.recipe(url)),
            connection.find("user").map(user -> Secret.setting(scope.recipe(user))).orElse(null),
            connection
                .find("password")
                .map(password -> Secret.password(recipe(password)))
                .orElse(null),
            properties,
            scope.folder(url).toString());
    return createsFiles ? database : database.withoutCreating();
  }

  /** A failure names no piece of a password that happens to look like a parameter. */
  private String recipe(ConfigNode setting) {
    try {
      return scope.recipe(setting);
    } catch (KeywayException e) {
      if (!Secret.isNamedIn(setting.key()) || setting.text().matches("\\$\\{[^}]*}")) {
        throw e;
      }
      throw setting.invalid(
          setting.key()
              + " holds a ${...} that is no parameter; if that is part of it, write all of it as ${env.NAME}");
    }
  }

  /** Whether a parameter fills in a password, or another setting in a way that could hide one. */
  boolean mayHoldPassword(String parameter, Argument argument) {
    if (fills(
        parameter,
        declared.values().stream().flatMap(connection -> connection.find("password").stream()))) {
      return true;
    }
    if (!fills(parameter, declared.values().stream().flatMap(Connections::settingsOf))) {
      return false;
    }
    // Making the connections teaches Secret the passwords that are spelled out in them.
    declared.values().stream().filter(connection -> connection.has("url")).forEach(this::define);
    String text = Objects.requireNonNullElse(argument.text(), "");
    return text.contains("${") || !Secret.redact(text).equals(text);
  }

  private static Stream<ConfigNode> settingsOf(ConfigNode connection) {
    return Stream.concat(
        connection.map().values().stream(), connection.map("properties").values().stream());
  }

  private boolean fills(String parameter, Stream<ConfigNode> settings) {
    return settings
        .map(ConfigNode::scalar)
        .anyMatch(text -> text != null && scope.parametersIn(text).contains(parameter));
  }
}
