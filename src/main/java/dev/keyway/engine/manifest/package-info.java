/** What tasks tell the launcher: their counts, their staged parts and their failures. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.engine.manifest;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
