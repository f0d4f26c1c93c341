// The module's settings, declared as Foundry's types ask.
interface SettingConfig {
  "dice-station.address": string;
  "dice-station.token": string;
  "dice-station.key": string;
  "dice-station.player": string;
  "dice-station.allPrivate": boolean;
  "dice-station.openRolls": boolean;
  "dice-station.unprompted": boolean;
}
