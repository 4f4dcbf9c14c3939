package dev.keyway.ssis.model;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Objects by id or by name. SSIS lets two names differ only in case, while it may spell one GUID in
 * either. So the exact spelling counts first, and any case after it.
 */
public final class IdMap<T> {
  private final Map<String, T> exact = new HashMap<>();
  private final Map<String, T> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Does nothing for an empty id. */
  public void put(String id, T value) {
    if (!id.isEmpty()) {
      exact.put(id, value);
      anyCase.put(id, value);
    }
  }

  public Optional<T> find(String id) {
    return Optional.ofNullable(exact.getOrDefault(id, anyCase.get(id)));
  }
}
