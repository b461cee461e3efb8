import { formatCount } from "../../lib/format.js";
import { room } from "../../state/room.js";
import { showConfirmation } from "../../ui/dialog.js";

/** Resolves to whether the displayed problem may change, which suspends a race on it. Asks only during a race. */
export async function confirmMapChange() {
  const race = room.state?.race;
  if (!race) return true;
  return showConfirmation(
    "Change the map during the race?",
    `The race has ${formatCount(race.entries, "tour")} of this map. It waits, with its leaderboard, until you show this map again.`,
    "Change the map",
    "Keep racing",
  );
}
