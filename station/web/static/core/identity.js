// A player is an identity, not a spelling: they keep their id, and their old names, through a rename.

const folded = (name) => name.normalize().trim().split(/\s+/).join(" ").toUpperCase().toLowerCase();

export const sameName = (one, other) => Boolean(one && other) && folded(one) === folded(other);

/** The player of that name, or else the one who had it, in any letter case. */
export const playerCalled = (players, name) =>
  players.find((player) => sameName(player.name, name)) ??
  players.find((player) => player.former_names?.some((former) => sameName(former, name)));

/** Whether `player` is on either side of a roll, a check or a question. */
export const isOf = (player, item) =>
  Boolean(player) && ["player", "opponent"].some((side) => (player.id && item[`${side}_id`] === player.id) || sameName(item[side], player.name));

/** It changes when lists of rolls must be fetched again, since a rename revises none of them. */
export const roster = (players) => JSON.stringify(players.map(({ name }) => name));
