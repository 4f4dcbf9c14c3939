/** JSON and JSON Lines. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.file.json;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
