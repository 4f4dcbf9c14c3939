/** What tasks tell the launcher: their counts, their staged parts and their failures. */
@NullMarked
package dev.keyway.engine.manifest;

import org.jspecify.annotations.NullMarked;
