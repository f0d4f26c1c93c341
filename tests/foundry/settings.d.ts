// The module's settings, and the hook of dnd5e's that it hears, declared as Foundry's types ask.
interface SettingConfig {
  "dice-station.address": string;
  "dice-station.token": string;
  "dice-station.key": string;
  "dice-station.player": string;
  "dice-station.allPrivate": boolean;
  "dice-station.openRolls": boolean;
  "dice-station.unprompted": boolean;
}
